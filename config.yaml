# The default analysis. docs/reference.md explains every key.
seed: 1
studies:
  - name: prostate
    kind: table
    story: portfolio
    title: The prostate model, assessed
    question: How well does least squares predict a new patient's PSA, and would another learner do better?
    sources:
      - url: https://hastie.su.domains/ElemStatLearn/datasets/prostate.data
        sha256: 65e3c8581c1a140aa4ad27d857df18e024d3ea7560f6a653417740e783daad71
      - url: https://raw.githubusercontent.com/probml/probml-data/06f4ec1ea49118599be877b0ddada11cf721f4a3/data/prostate/prostate.txt
        sha256: 65e3c8581c1a140aa4ad27d857df18e024d3ea7560f6a653417740e783daad71
      - path: data/prostate.csv
        sha256: c7d5fb75f270af23a2ca0ac49263f5c6ab2e0befb01d988be6ea80b4fab45139
    formula: lpsa ~ lcavol + lweight + age + lbph + svi + lcp + gleason + pgg45
    learners:
      - {name: least squares, method: least_squares}
      - {name: ridge, method: ridge}
      - {name: lasso, method: lasso}
      - {name: best subset, method: best_subset}
      - {name: forward, method: forward}
      - {name: principal components, method: pcr}
      - {name: gradient descent, method: gradient_descent}
      - {name: nearest neighbours, method: knn}
      - {name: local linear, method: local_linear}

  - name: playground
    kind: simulation
    story: playground
    title: The playground over a grid
    question: How does the ranking change with the training size, the number of inputs and the noise?
    world: {inputs: 3, components: 3, target: x1 + x2, noise_sd: 0.25, train_size: 100}
    trials: 200
    test_size: 10000
    grid: {train_size: [15, 50, 100, 400], noise_sd: [0.25, 1]}

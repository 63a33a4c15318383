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
    question: Does the ranking of the four learners hold for other training sizes, numbers of inputs and noise?
    world: {inputs: 3, components: 3, target: x1 + x2, noise_sd: 0.25, train_size: 100}
    trials: 200
    test_size: 10000
    grid: {train_size: [15, 30, 100, 400], noise_sd: [0.25, 1], inputs: [2, 3, 5]}
    learners:
      - {name: constant, method: least_squares, terms: []}
      - {name: first input, method: ridge, terms: [x1], penalty: 1.0e-5, standardize: false}
      - {name: linear, method: least_squares}
      - {name: cubic, method: least_squares, degree: 3}
    plot: {x: train_size, y: mise}

  - name: cross-validation
    kind: simulation
    title: "Exercise 1: choosing from one data set"
    question: Does cross-validation on one data set rank the learners as the truth does, and what does a wrong pick cost?
    world: {components: 1, means: 0, sds: 1, target: x1 + 0.3*x2, noise_sd: 1}
    grid: {train_size: [25, 50, 100, 400]}
    cross_validation: 10
    plot: {x: train_size, y: picked}

  - name: other-learners
    kind: simulation
    title: "Exercise 2: other learners"
    question: When the target bends, do local learners beat regularised least squares?
    world: {inputs: 2, components: 1, means: 0, sds: 1, target: sin(2*x1) + x2}
    trials: 100
    test_size: 1000
    learners:
      - {name: linear, method: least_squares}
      - {name: ridge, method: ridge, penalty: 0.1}
      - {name: lasso, method: lasso, penalty: 0.1}
      - {name: one component, method: pcr, components: 1}
      - {name: nearest neighbours, method: knn, k: 3}
      - {name: local linear, method: local_linear, bandwidth: 0.5}
    plot: {x: learner, y: decomposition}

  - name: targets
    kind: simulation
    title: "Exercise 3: other targets"
    question: Does the best learner stay the best when the target changes?
    world: {components: 1, means: 0, sds: 1}
    grid: {target: [x1 + x2, x1^2 + x2^2 + x1*x2]}
    plot: {x: target, y: decomposition}

  - name: along-x
    kind: simulation
    title: "Exercise 3, continued: bias and variance along x"
    question: Where do the fitted curves miss the target on average, and where do they scatter?
    world: {inputs: 1, components: 1, means: 0, sds: 0.2, train_size: 50}
    grid: {target: [x1 + 2, sin(2*pi*x1)]}
    learners:
      - {name: constant, method: least_squares, terms: []}
      - {name: linear, method: least_squares}
      - {name: cubic, method: least_squares, degree: 3}
    plot: {x: input, y: decomposition}

  - name: learning-curves
    kind: simulation
    title: "Exercise 4: rows, inputs and noise"
    question: How fast does the error fall with more rows, and what do useless inputs and more noise cost?
    world: {components: 1, means: 0, sds: 1, target: x1 + x2}
    trials: 400
    grid: {train_size: [20, 40, 80, 160, 320], noise_sd: [0.25, 1], inputs: [4, 8]}
    learners:
      - {name: true inputs, method: least_squares, terms: [x1, x2]}
      - {name: linear, method: least_squares}
    plot: {x: train_size, y: mise}

  - name: penalties
    kind: simulation
    title: "Exercise 5: a range of penalties"
    question: How much bias is worth accepting for less variance, and does cross-validation find that point?
    world:
      inputs: 10
      components: 1
      means: 0
      sds: 1
      target: 0.3*(x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10)
      noise_sd: 1
      train_size: 25
    learners:
      - {name: ridge, method: ridge, penalty: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]}
      - {name: tuned ridge, method: ridge, penalty: cv}
    plot: {x: penalty, y: decomposition}

  - name: shift
    kind: simulation
    title: "Exercise 6: a different test distribution"
    question: Which learner suffers most when the test inputs move away from the training inputs, or spread out?
    world: {components: 1, means: 0, sds: 1, target: x1 + x2}
    grid: {test_shift: [0, 1, 2, 3, 4], test_scale: [1, 2]}
    plot: {x: test_shift, y: mise}

  - name: feature-selection
    kind: simulation
    title: "Exercise 7: feature selection"
    question: With two useful inputs among eight, which does selection keep, and what does it do to bias and variance?
    world: {inputs: 8, components: 1, means: 0, sds: 1, target: x1 + 0.6*x2, noise_sd: 1, train_size: 40}
    learners:
      - {name: linear, method: least_squares}
      - {name: true inputs, method: least_squares, terms: [x1, x2]}
      - {name: best subset, method: best_subset}
      - {name: forward, method: forward}
    plot: {x: input, y: kept}

  - name: gradient-descent
    kind: simulation
    title: "Exercise 8: gradient descent"
    question: What does stopping early do to the variance, what do stochastic steps add, and when is a step too long?
    world:
      inputs: 10
      components: 1
      means: 0
      sds: 1
      target: 0.3*(x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10)
      noise_sd: 1
      train_size: 25
    learners:
      - {name: full batch, method: gradient_descent, step: 0.1, steps: [1, 3, 10, 30, 100, 300]}
      - {name: stochastic, method: gradient_descent, step: 0.1, batch_size: 2, steps: [1, 3, 10, 30, 100, 300]}
      - {name: long step, method: gradient_descent, step: 2, steps: 100}
      - {name: linear, method: least_squares}
    plot: {x: steps, y: decomposition}

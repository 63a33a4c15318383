seed: 1
studies:
- name: houses
  kind: table
  sources:
  - path: houses.csv
  target: price
  folds: 3
  repeats: 2
  learners:
  - name: plain
    method: least_squares
- name: toy
  kind: simulation
  world:
    inputs: 2
    train_size: 20
  trials: 30
  test_size: 50
  learners:
  - name: line
    method: least_squares
  - name: shrunk
    method: ridge
    penalty: 1

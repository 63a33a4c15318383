# Minor versions are pinned here. After a change, run `./run --relock` to refresh locks/.
name: lsqlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - quarto=1.9
  - charset-normalizer=3.5
  - filelock=4.2
  - formulaic=1.2
  - matplotlib-base=3.11
  - numpy=2.5
  - pandas=3.0
  - pooch=1.9
  - pyarrow=25.0
  - pydantic=2.13
  - python-calamine=0.6
  - pyyaml=6.0
  - scipy=1.18
  - tqdm=4.70
  # Building, tests and benchmarks
  - editables=0.6
  - hatchling=1.32
  - hypothesis=6.170
  - mypy=1.20
  - pytest=9.1
  - pytest-xdist=3.8
  - ruff=0.16
  - scikit-learn=1.9
  - statsmodels=0.15
  - threadpoolctl=3.7
  - xlsxwriter=3.2
  - pip=26.2

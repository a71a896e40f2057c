# From the top of a clone: `conda env create -f environment.yml`, then `conda activate lsq`.
name: lsq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4
  - filelock
  - ipywidgets
  - jupyter
  - markdown-it-py
  - matplotlib-base
  - mdit-py-plugins
  - nbgrader>=0.9.5,<0.10
  - nbval
  - nh3
  - numpy>=2
  - pydantic>=2.10
  - pytest
  - rich
  - scikit-learn
  - scipy
  - typer
  - pip
  - pip:
      # This project, and the few things it needs that are not listed above.
      - --editable .[site,test]

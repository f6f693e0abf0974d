# The environment to run Snakemake and salbow in: conda env create --file envs/environment.yaml
name: salbow
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable ..[slurm]

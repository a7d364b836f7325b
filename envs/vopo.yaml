# One environment for the whole workflow. From the top of a clone:
#   conda env create --file envs/vopo.yaml && conda activate vopo && pip install .
name: vopo
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.12
  - flowio >=1.4,<2
  - jinja2
  - matplotlib-base >=3.9
  - numba >=0.61,<0.69
  - numpy >=2
  - pandas >=2.2
  - pyyaml
  - scikit-learn >=1.8
  - scipy >=1.15
  - seaborn-base >=0.13.2
  - pip
  - pip:
      - chardet>=7.8
      - flowutils>=1.2
      - pooch>=1.9
      - pypdfium2>=5
      - python-calamine>=0.12
      - rich>=13
      - snakemake>=9.27,<9.28
      - snakemake-executor-plugin-slurm>=2.8,<2.9
      - xlsxwriter>=3.3.7

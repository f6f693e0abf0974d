# The environment of the rules, for: snakemake --sdm conda. salbow's own code comes from where Snakemake found it.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - h5py==3.16.0
      - huggingface-hub==2.9.0
      - imagecodecs==2026.3.6
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.4.6
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - opencv-contrib-python-headless==5.1.0.95
      - pi-heif==1.4.0
      - pillow==13.0.0
      - platformdirs==4.16.0
      - pydantic==2.14.4
      - pydicom==3.0.2
      - pyyaml==6.0.5
      - safetensors==0.8.0
      - scikit-image==0.26.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - threadpoolctl==3.8.0
      - tifffile==2026.3.3

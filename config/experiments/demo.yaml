title: "Demo: both papers on a made-up set"
dataset: demo
recipes:
  combined: {extends: combined, words: 200, sample: 15000, step: 4}
figures: [diffusion]

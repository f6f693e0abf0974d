title: "Caltech101: pretrained"
dataset: caltech101
max_test_per_class: 25
recipes: {pretrained: pretrained}

title: "Flowers17: pretrained"
dataset: flowers17
recipes: {pretrained: pretrained}

title: "Scene15: pretrained"
dataset: scene15
recipes: {pretrained: pretrained}

branch: main
jobs:
  lint: {weight: check}
  bench: {paths: ["src/**"]}

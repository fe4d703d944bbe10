# SQuAD is by Rajpurkar et al. (2016, 2018), XQuAD by Artetxe et al. (2020), and RACE by Lai et al. (2017).
- name: squad
  label: SQuAD 1.1
  ability: comprehension
  kind: span
  test: dev-v1.1.json
  train: train-v1.1.json
  hub: {path: rajpurkar/squad}
  layout: squad
  id: "{id}"
  text: "{context}"
  pair: "{question}"
  answer: "{answers.text}"
  cluster: "{context}"
  metrics: [f1, exact_match]

- name: squad-v2
  label: SQuAD 2.0
  ability: comprehension
  kind: span
  test: dev-v2.0.json
  train: train-v2.0.json
  hub: {path: rajpurkar/squad_v2}
  layout: squad
  id: "{id}"
  text: "{context}"
  pair: "{question}"
  answer: "{answers.text}"
  cluster: "{context}"
  unanswerable: true
  metrics: [f1, exact_match]

- name: xquad
  label: XQuAD
  ability: comprehension
  kind: span
  test: "xquad.*.json"
  train: train-v1.1.json
  hub:
    path: google/xquad
    train: []
    test:
      - xquad.ar/validation
      - xquad.de/validation
      - xquad.el/validation
      - xquad.en/validation
      - xquad.es/validation
      - xquad.hi/validation
      - xquad.ro/validation
      - xquad.ru/validation
      - xquad.th/validation
      - xquad.tr/validation
      - xquad.vi/validation
      - xquad.zh/validation
  layout: squad
  id: "{id}"
  text: "{context}"
  pair: "{question}"
  answer: "{answers.text}"
  part: "{@file}"
  cluster: "{passage}"
  metrics: [f1, exact_match]

- name: race
  label: RACE
  ability: comprehension
  kind: choice
  test: ["RACE/test/*/*.txt", race.jsonl]
  train: "RACE/train/*/*.txt"
  hub: {path: ehovy/race, config: all, test: test}
  layout: race
  id: "{example_id}"
  text: "{article}"
  pair: "{question}"
  choices: "{options}"
  keys: [A, B, C, D]
  answer: "{answer}"
  part: "{level}"
  cluster: "{article}"
  prompt: "{text}\nQuestion: {pair}\nAnswer:"

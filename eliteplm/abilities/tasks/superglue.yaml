# Wang et al. (2019). Labels are in the hub's order.
- name: superglue-boolq
  label: BoolQ
  ability: comprehension
  kind: classification
  test: [BoolQ/val.jsonl, "BoolQ/dev*.jsonl"]
  train: BoolQ/train.jsonl
  hub: {path: aps/super_glue, config: boolq}
  id: "{idx}"
  text: "{passage}"
  pair: "{question}?"
  answer: "{label}"
  labels: [{name: "false", word: "no"}, {name: "true", word: "yes"}]
  prompt: "{text}\nQuestion: {pair}\nAnswer:"

- name: superglue-cb
  label: CB
  ability: comprehension
  kind: classification
  test: [CB/val.jsonl, "CB/dev*.jsonl"]
  train: CB/train.jsonl
  hub: {path: aps/super_glue, config: cb}
  id: "{idx}"
  text: "{premise}"
  pair: "{hypothesis}"
  answer: "{label}"
  labels: [{name: entailment, word: "yes"}, {name: contradiction, word: "no"}, {name: neutral, word: maybe}]
  prompt: "{text}\nQuestion: Does it follow that {pair}?\nAnswer:"
  metrics: [f1, accuracy]

- name: superglue-copa
  label: COPA
  ability: comprehension
  kind: choice
  test: [COPA/val.jsonl, "COPA/dev*.jsonl"]
  train: COPA/train.jsonl
  hub: {path: aps/super_glue, config: copa}
  id: "{idx}"
  text: "{premise}"
  pair: "The {question} of this:"
  choices: ["{choice1}", "{choice2}"]
  answer: "{label}"

- name: superglue-multirc
  label: MultiRC
  ability: comprehension
  kind: classification
  test: [MultiRC/val.jsonl, "MultiRC/dev*.jsonl"]
  train: MultiRC/train.jsonl
  hub: {path: aps/super_glue, config: multirc}
  layout: multirc
  id: "{idx.answer}"
  text: "{paragraph}"
  pair: "{question}\n{answer}"
  answer: "{label}"
  cluster: "{idx.paragraph}"
  labels: [{name: "false", word: "no"}, {name: "true", word: "yes"}]
  prompt: "{text}\nQuestion: {pair}\nIs that answer right?"
  metrics: [f1, exact_match]

- name: superglue-record
  label: ReCoRD
  ability: comprehension
  kind: choice
  test: [ReCoRD/val.jsonl, "ReCoRD/dev*.jsonl"]
  train: ReCoRD/train.jsonl
  hub: {path: aps/super_glue, config: record}
  layout: record
  id: "{idx.query}"
  text: "{passage!highlights}"
  pair: "{query}"
  choices: "{entities}"
  keys: "{entities}"
  answer: "{answers}"
  cluster: "{idx.passage}"
  metrics: [f1, exact_match]

- name: superglue-rte
  label: RTE of SuperGLUE
  ability: comprehension
  kind: classification
  test: [RTE/val.jsonl, "RTE/dev*.jsonl"]
  train: RTE/train.jsonl
  hub: {path: aps/super_glue, config: rte}
  id: "{idx}"
  text: "{premise}"
  pair: "{hypothesis}"
  answer: "{label}"
  labels: [{name: entailment, word: "yes"}, {name: not_entailment, word: "no"}]
  prompt: "{text}\nQuestion: Does it follow that {pair}\nAnswer:"

- name: superglue-wic
  label: WiC
  ability: comprehension
  kind: classification
  test: [WiC/val.jsonl, "WiC/dev*.jsonl"]
  train: WiC/train.jsonl
  hub: {path: aps/super_glue, config: wic}
  id: "{idx}"
  text: "{sentence1} {sentence2}"
  pair: "Does '{word}' mean the same in both sentences?"
  answer: "{label}"
  labels: [{name: "false", word: "no"}, {name: "true", word: "yes"}]

- name: superglue-wsc
  label: WSC
  ability: comprehension
  kind: classification
  test: [WSC/val.jsonl, "WSC/dev*.jsonl"]
  train: WSC/train.jsonl
  hub: {path: aps/super_glue, config: wsc.fixed}
  id: "{idx}"
  text: "{text}"
  pair: "Does '{target.span2_text|span2_text}' refer to '{target.span1_text|span1_text}'?"
  answer: "{label}"
  labels: [{name: "false", word: "no"}, {name: "true", word: "yes"}]

# Wang et al. (2019). A field gives the native column and then the hub's, and labels are in the hub's order.
- name: glue-cola
  label: CoLA
  ability: comprehension
  kind: classification
  test: CoLA/dev.tsv
  train: CoLA/train.tsv
  hub: {path: nyu-mll/glue, config: cola}
  layout: tsv
  text: "{sentence}"
  answer: "{label}"
  columns: [source, label, mark, sentence]
  labels: [{name: unacceptable, word: "no"}, {name: acceptable, word: "yes"}]
  prompt: "{text}\nQuestion: Is this sentence grammatical?\nAnswer:"
  metrics: [matthews, accuracy]

- name: glue-sst2
  label: SST-2
  ability: comprehension
  kind: classification
  test: SST-2/dev.tsv
  train: SST-2/train.tsv
  hub: {path: nyu-mll/glue, config: sst2}
  layout: tsv
  text: "{sentence}"
  answer: "{label}"
  labels: [{name: negative, values: [neg]}, {name: positive, values: [pos]}]
  prompt: "{text}\nThe sentiment of this review is"

- name: glue-mrpc
  label: MRPC
  ability: comprehension
  kind: classification
  test: MRPC/dev.tsv
  train: MRPC/train.tsv
  hub: {path: nyu-mll/glue, config: mrpc}
  layout: tsv
  text: "{#1 String|sentence1}"
  pair: "{#2 String|sentence2}"
  answer: "{Quality|label}"
  labels: [{name: not_equivalent, word: "no"}, {name: equivalent, word: "yes"}]
  prompt: "{text}\n{pair}\nQuestion: Do these two mean the same?\nAnswer:"
  metrics: [f1, accuracy]

- name: glue-stsb
  label: STS-B
  ability: comprehension
  kind: regression
  test: STS-B/dev.tsv
  train: STS-B/train.tsv
  hub: {path: nyu-mll/glue, config: stsb}
  layout: tsv
  text: "{sentence1}"
  pair: "{sentence2}"
  answer: "{score|label}"
  scale: [0, 5]
  prompt: "{text}\n{pair}\nQuestion: From 0 to 5, how alike are these two in meaning?\nAnswer:"
  metrics: [pearson, spearman]

- name: glue-qqp
  label: QQP
  ability: comprehension
  kind: classification
  test: QQP/dev.tsv
  train: QQP/train.tsv
  hub: {path: nyu-mll/glue, config: qqp}
  layout: tsv
  text: "{question1}"
  pair: "{question2}"
  answer: "{is_duplicate|label}"
  labels: [{name: not_duplicate, word: "no"}, {name: duplicate, word: "yes"}]
  prompt: "{text}\n{pair}\nQuestion: Do these two ask the same?\nAnswer:"
  metrics: [f1, accuracy]

- name: glue-mnli
  label: MNLI
  ability: comprehension
  kind: classification
  test: "MNLI/dev_*matched.tsv"
  train: MNLI/train.tsv
  hub: {path: nyu-mll/glue, config: mnli, test: [validation_matched, validation_mismatched]}
  layout: tsv
  text: "{sentence1|premise}"
  pair: "{sentence2|hypothesis}"
  answer: "{gold_label|label}"
  part: "{@file}"
  labels: [{name: entailment, word: "yes"}, {name: neutral, word: maybe}, {name: contradiction, word: "no"}]
  prompt: "{text}\nQuestion: Does it follow that {pair}\nAnswer:"

- name: glue-qnli
  label: QNLI
  ability: comprehension
  kind: classification
  test: QNLI/dev.tsv
  train: QNLI/train.tsv
  hub: {path: nyu-mll/glue, config: qnli}
  layout: tsv
  text: "{question}"
  pair: "{sentence}"
  answer: "{label}"
  labels: [{name: entailment, word: "yes"}, {name: not_entailment, word: "no"}]
  prompt: "{text}\n{pair}\nQuestion: Does that answer the question?\nAnswer:"

- name: glue-rte
  label: RTE
  ability: comprehension
  kind: classification
  test: RTE/dev.tsv
  train: RTE/train.tsv
  hub: {path: nyu-mll/glue, config: rte}
  layout: tsv
  text: "{sentence1}"
  pair: "{sentence2}"
  answer: "{label}"
  labels: [{name: entailment, word: "yes"}, {name: not_entailment, word: "no"}]
  prompt: "{text}\nQuestion: Does it follow that {pair}\nAnswer:"

- name: glue-wnli
  label: WNLI
  ability: comprehension
  kind: classification
  test: WNLI/dev.tsv
  train: WNLI/train.tsv
  hub: {path: nyu-mll/glue, config: wnli}
  layout: tsv
  text: "{sentence1}"
  pair: "{sentence2}"
  answer: "{label}"
  labels: [{name: not_entailment, word: "no"}, {name: entailment, word: "yes"}]
  prompt: "{text}\nQuestion: Does it follow that {pair}\nAnswer:"

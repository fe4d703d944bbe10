# LAMA is by Petroni et al. (2019), and WikiText by Merity et al. (2016).
- name: lama-google-re
  label: LAMA Google-RE
  ability: memory
  kind: cloze
  test: "Google_RE/*_test.jsonl"
  hub: {path: facebook/lama, revision: refs/convert/parquet, test: google_re/train, train: []}
  layout: lama
  id: "{id}"
  text: "{sentence}"
  answer: "{obj_label}"
  metrics: [p_at_1, p_at_5]
  part: "{relation}"
  mean_of_parts: true

- name: lama-trex
  label: LAMA T-REx
  ability: memory
  kind: cloze
  test: "TREx/P*.jsonl"
  hub: {path: facebook/lama, revision: refs/convert/parquet, test: trex/train, train: []}
  layout: lama
  id: "{id}"
  text: "{sentence}"
  answer: "{obj_label}"
  metrics: [p_at_1, p_at_5]
  part: "{relation}"
  mean_of_parts: true

- name: lama-conceptnet
  label: LAMA ConceptNet
  ability: memory
  kind: cloze
  test: "ConceptNet/test.jsonl"
  hub: {path: facebook/lama, revision: refs/convert/parquet, test: conceptnet/train, train: []}
  layout: lama
  id: "{id}"
  text: "{sentence}"
  answer: "{obj_label}"
  metrics: [p_at_1, p_at_5]

- name: lama-squad
  label: LAMA SQuAD
  ability: memory
  kind: cloze
  test: "Squad/test.jsonl"
  hub: {path: facebook/lama, revision: refs/convert/parquet, test: squad/train, train: []}
  layout: lama
  id: "{id}"
  text: "{sentence}"
  answer: "{obj_label}"
  metrics: [p_at_1, p_at_5]

- name: wikipedia
  label: Wikipedia
  ability: memory
  kind: cloze
  test: ["wikitext*/valid.txt", "wiki.valid.*"]
  hub: {path: Salesforce/wikitext, config: wikitext-2-raw-v1, train: []}
  layout: wikipedia
  text: "{sentence}"
  answer: "{word}"
  cluster: "{paragraph}"
  any_blank: true
  metrics: [p_at_1, p_at_5]

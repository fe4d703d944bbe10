# oLMpics is by Talmor et al. (2020), and CPRAG, ROLE and NEG by Ettinger (2020).
- name: olmpics-age
  label: oLMpics Age
  ability: probes
  kind: cloze
  test: "*age_comparison_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: olmpics-always-never
  label: oLMpics Always-Never
  ability: probes
  kind: cloze
  test: "*always_never_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: olmpics-size
  label: oLMpics Size
  ability: probes
  kind: cloze
  test: "*size_comparison_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: olmpics-antonym
  label: oLMpics Antonym
  ability: probes
  kind: cloze
  test: "*antonym_negation_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: olmpics-taxonomy
  label: oLMpics Taxonomy
  ability: probes
  kind: cloze
  test: "*taxonomy_conjunction_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: olmpics-multi-hop
  label: oLMpics Multi-hop
  ability: probes
  kind: cloze
  test: "*multihop_composition_dev.jsonl"
  id: "{id}"
  text: "{question.stem}"
  choices: "{question.choices.text}"
  keys: "{question.choices.label}"
  answer: "{answerKey}"

- name: cprag
  label: CPRAG-102
  ability: probes
  kind: cloze
  test: CPRAG-102.tsv
  layout: tsv
  id: "{item}"
  text: "{context_s1!strip} {context_s2!strip} [MASK] ."
  choices: ["{expected!strip}", "{within_category!strip}", "{between_category!strip}"]
  answer: "{expected!strip}"
  metrics: [accuracy, p_at_1, p_at_5]

- name: role
  label: ROLE-88
  ability: probes
  kind: cloze
  test: ROLE-88.tsv
  layout: role
  id: "{item}"
  text: "{context!strip} [MASK] ."
  pair: "{reversed}"
  choices: "{target}"
  answer: "{expected}"
  cluster: "{pair}"
  metrics: [accuracy, p_at_1, p_at_5]

- name: neg-simp
  label: NEG-136-SIMP
  ability: probes
  kind: cloze
  test: NEG-136-SIMP.tsv
  layout: neg
  id: "{item} {side}"
  text: "{context!strip} [MASK] ."
  choices: "{choices}"
  answer: "{expected}"
  part: "{side}"
  cluster: "{item}"
  metrics: [accuracy, p_at_1, p_at_5]

- name: neg-nat
  label: NEG-136-NAT
  ability: probes
  kind: cloze
  test: NEG-136-NAT.tsv
  layout: neg
  id: "{item} {side}"
  text: "{context!strip} [MASK] ."
  choices: "{choices}"
  answer: "{expected}"
  part: "{side}"
  cluster: "{item}"
  metrics: [accuracy, p_at_1, p_at_5]

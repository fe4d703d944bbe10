# CommonsenseQA is by Talmor et al. (2019), Story Cloze by Mostafazadeh et al. (2016), SWAG and HellaSwag by Zellers et
# al. (2018, 2019), Sense Making by Wang et al. (2020), and ARCT by Habernal et al. (2018).
- name: commonsenseqa
  label: CommonsenseQA
  ability: reasoning
  kind: choice
  test: dev_rand_split.jsonl
  train: train_rand_split.jsonl
  hub: {path: tau/commonsense_qa}
  id: "{id}"
  text: "{question.stem|question}"
  choices: "{question.choices.text|choices.text}"
  keys: "{question.choices.label|choices.label}"
  answer: "{answerKey}"
  prompt: "Question: {text}\nAnswer:"
  metrics: [accuracy, accuracy_norm]

- name: rocstories
  label: ROCStories
  ability: reasoning
  kind: choice
  test: [rocstories/valid.csv, "cloze_test_val*.csv"]
  train: rocstories/train.csv
  id: "{InputStoryid}"
  text: "{InputSentence1} {InputSentence2} {InputSentence3} {InputSentence4}"
  choices: ["{RandomFifthSentenceQuiz1}", "{RandomFifthSentenceQuiz2}"]
  keys: [1, 2]
  answer: "{AnswerRightEnding}"
  metrics: [accuracy, accuracy_norm]

- name: swag
  label: SWAG
  ability: reasoning
  kind: choice
  test: swag/val.csv
  train: swag/train.csv
  hub: {path: allenai/swag, config: regular}
  id: "{fold-ind}"
  text: "{startphrase}"
  choices: ["{ending0}", "{ending1}", "{ending2}", "{ending3}"]
  answer: "{label}"
  metrics: [accuracy, accuracy_norm]

- name: hellaswag
  label: HellaSwag
  ability: reasoning
  kind: choice
  test: hellaswag_val.jsonl
  train: hellaswag_train.jsonl
  hub: {path: Rowan/hellaswag}
  id: "{ind}"
  text: "{activity_label}: {ctx_a} {ctx_b!capitalize}!wikihow"
  choices: "{endings!wikihow}"
  answer: "{label}"
  metrics: [accuracy, accuracy_norm]

- name: sense-making-a
  label: Sense Making A
  ability: reasoning
  kind: choice
  test: [subtaskA_dev_data.csv, subtaskA_test_data.csv]
  train: subtaskA_data_all.csv
  layout: sense-making
  id: "{id}"
  choices: ["{sent0}", "{sent1}"]
  keys: [1, 0]  # the label names the sentence that makes no sense, and a model picks the one that does
  answer: "{label}"
  metrics: [accuracy, accuracy_norm]

- name: sense-making-b
  label: Sense Making B
  ability: reasoning
  kind: choice
  test: [subtaskB_dev_data.csv, subtaskB_test_data.csv]
  train: subtaskB_data_all.csv
  layout: sense-making
  id: "{id}"
  text: "{FalseSent}"
  pair: That makes no sense, because
  choices: ["{OptionA}", "{OptionB}", "{OptionC}"]
  keys: [A, B, C]
  answer: "{label}"
  metrics: [accuracy, accuracy_norm]

- name: arct
  label: ARCT
  ability: reasoning
  kind: choice
  test: dev-full.txt
  train: train-full.txt
  layout: tsv
  id: "{#id}"
  text: "{reason}"
  pair: "And since [MASK], {claim}"
  choices: ["{warrant0}", "{warrant1}"]
  answer: "{correctLabelW0orW1}"
  metrics: [accuracy, accuracy_norm]

label: Question generation
source_label: Passage
text_label: Question
instructions: >-
  You will read passages and questions about them. Where an answer is shown, the question was written to lead to that
  answer. Judge the question.
rubric:
  - fluency
  - key: relevance
    label: Relevance
    definition: Is it about the passage?
    of_two: Which keeps more to the topic?
    low_label: Unrelated
    high_label: Fully on topic
  - key: answerability
    label: Answerability
    definition: Does the passage answer it, with the answer shown (if any)?
    of_two: Which does the passage answer more clearly?
    low_label: Not at all
    high_label: Clearly
  - overall
source_columns: [context, passage, paragraph]
reference_columns: [question]
prompts:
  t5: "generate question: answer: {answer} context: {source}"
  instructed: "{source}\n\nWrite a question about the passage above whose answer is \"{answer}\"."
  tuned: "answer: {answer} context: {source}"
  causal: "Passage: {source}\nAnswer: {answer}\nQuestion:"
  chat: "Passage:\n{source}\n\nWrite one question about the passage whose answer is \"{answer}\". Reply with the question only."
without_answers:
  note: there are no answers, so models will be asked for any question about each passage.
  prompts:
    t5: "generate question: {source}"
    instructed: "{source}\n\nWrite a question about the passage above."
    tuned: "{source}"
    causal: "Passage: {source}\nQuestion:"
    chat: "Passage:\n{source}\n\nWrite one question about the passage. Reply with the question only."
decoding: {num_beams: 4, max_new_tokens: 48, early_stopping: true}
metrics: [bleu, rougeL, meteor]

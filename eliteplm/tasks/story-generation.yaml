label: Story generation
source_label: Prompt
text_label: Story
instructions: You will read writing prompts and stories that were written for them. Judge the stories.
rubric:
  - fluency
  - informativeness
  - key: relevance
    label: Relevance
    definition: Is it about the prompt?
    of_two: Which keeps more to the topic?
    low_label: Unrelated
    high_label: Fully on topic
  - overall
source_columns: [prompt]
reference_columns: [human, story]
prompts:
  t5: "write a story: {source}"
  instructed: "Write a short story based on this prompt: {source}"
  tuned: "{source}"
  causal: "Writing prompt: {source}\n\nStory:"
  chat: "Write a short story for this prompt. Reply with the story only.\n\nPrompt: {source}"
decoding:
  do_sample: true
  temperature: 0.8
  top_p: 0.9
  repetition_penalty: 1.1
  min_new_tokens: 40
  max_new_tokens: 320
metrics: [bleu, rougeL, meteor]

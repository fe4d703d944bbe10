label: Summarization
source_label: Article
text_label: Summary
instructions: You will read articles and summaries of them. Judge the summaries, not the articles.
rubric:
  - fluency
  - informativeness
  - key: accuracy
    label: Accuracy
    definition: Does the article back up what it says?
    of_two: Which does the article back up better?
    low_label: Not at all
    high_label: Entirely
  - overall
source_columns: [article, document, dialogue, text, src, input]
reference_columns: [highlights, summary, abstract, headline, tgt]
prompts:
  t5: "summarize: {source}"
  instructed: "Summarize this article:\n\n{source}"
  tuned: "{source}"
  causal: "{source}\nTL;DR:"
  chat: "Article:\n{source}\n\nSummarize the article briefly. Reply with the summary only."
decoding: {num_beams: 4, max_new_tokens: 128, no_repeat_ngram_size: 3, early_stopping: true}
# Without the penalty, small models repeat one sentence to the limit.
causal_decoding: {repetition_penalty: 1.2}
metrics: [rouge1, rouge2, rougeLsum]

"""Real architectures with a few thousand random weights, and a tokenizer in which a word is a token."""

from types import SimpleNamespace

WORDS = [f"w{number}" for number in range(60)]
WINDOW = 64


def text(length, start=0):
    return " ".join(WORDS[(start + 7 * place) % len(WORDS)] for place in range(length))


def _tokenizer(**options):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    tokens = ["<pad>", "</s>", "<unk>", "<user>", "<assistant>", "the", "river", "Summary:", *WORDS]
    core = Tokenizer(models.WordLevel({token: number for number, token in enumerate(tokens)}, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="</s>", unk_token="<unk>", model_max_length=WINDOW, **options
    )


def build(folder):
    import torch
    import transformers as tf

    plain = _tokenizer()
    chat = _tokenizer(
        chat_template="<user> {{ messages[0].content }}{% if add_generation_prompt %} <assistant>{% endif %}"
    )
    shared = {"vocab_size": len(plain), "eos_token_id": 1}
    gpt2 = tf.GPT2Config(
        n_positions=WINDOW, n_embd=32, n_layer=2, n_head=2, bos_token_id=1, initializer_range=0.3, **shared
    )
    t5 = tf.T5Config(
        d_model=32,
        d_kv=16,
        d_ff=32,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
        initializer_factor=3.0,
        **shared,
    )
    bert = tf.BertConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16, **shared)
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    sizes |= {"d_model": 32, "max_position_embeddings": WINDOW, "init_std": 0.5, "pad_token_id": 0, **shared}
    bart = tf.BartConfig(bos_token_id=3, decoder_start_token_id=1, **sizes)
    pegasus = tf.PegasusConfig(decoder_start_token_id=0, **sizes)
    mt5 = tf.MT5Config(d_model=32, d_kv=16, d_ff=32, num_layers=1, num_heads=2, initializer_factor=3.0, **shared)
    padded = _tokenizer(pad_token="<pad>", bos_token="<user>")
    recipes = {
        "bart": (tf.BartForConditionalGeneration, bart, padded),
        "pegasus": (tf.PegasusForConditionalGeneration, pegasus, padded),
        "mt5": (tf.MT5ForConditionalGeneration, mt5, padded),
        "causal": (tf.GPT2LMHeadModel, gpt2, plain),
        "chat": (tf.GPT2LMHeadModel, gpt2, chat),
        "broken": (tf.GPT2LMHeadModel, gpt2, plain),
        "seq2seq": (tf.T5ForConditionalGeneration, t5, _tokenizer(pad_token="<pad>")),
        "masked": (tf.BertForMaskedLM, bert, plain),
    }
    for name, (kind, config, tokenizer) in recipes.items():
        torch.manual_seed(1)
        model = kind(config)
        if name == "broken":  # gives NaN from its 30th position on
            model.transformer.wpe.weight.data[30:] = torch.nan
        if model.can_generate():
            model.generation_config.suppress_tokens = [0, 2]
        if name == "bart":
            model.generation_config.update(forced_bos_token_id=3, forced_eos_token_id=1)
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return SimpleNamespace(**{name: str(folder / name) for name in recipes})


def _framing(single, pair, **special):
    """A tokenizer that puts its special tokens around a text, as those of the real models do."""
    from tokenizers.processors import TemplateProcessing

    tokenizer = _tokenizer(pad_token="<pad>", **special)
    tokenizer.add_tokens([".", "yes", "no"])
    marks = [(token, tokenizer.convert_tokens_to_ids(token)) for token in ("<user>", "</s>")]
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(single, pair, marks)
    return tokenizer


def build_families(folder):
    """One model of each family that can take a test, and a second kind of encoder-decoder."""
    import torch
    import transformers as tf

    marks = {"cls_token": "<user>", "sep_token": "</s>", "mask_token": "<mask>"}
    shared = {"vocab_size": 72, "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 3}
    bert = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    bart = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    t5 = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    recipes = {
        "masked": (
            tf.BertForMaskedLM,
            tf.BertConfig(initializer_range=0.1, **bert, **shared),
            _framing("<user> $A </s>", "<user> $A </s> $B:1 </s>:1", **marks),
        ),
        "causal": (
            tf.GPT2LMHeadModel,
            tf.GPT2Config(n_positions=WINDOW, n_embd=32, n_layer=2, n_head=2, initializer_range=0.1, **shared),
            _framing("$A", "$A $B"),
        ),
        "t5": (
            tf.T5ForConditionalGeneration,
            tf.T5Config(**t5, **shared),
            _framing("$A </s>", "$A </s> $B </s>", extra_special_tokens=["<extra_id_0>"]),
        ),
        "bart": (
            tf.BartForConditionalGeneration,
            tf.BartConfig(d_model=32, init_std=0.1, decoder_start_token_id=1, **bart, **shared),
            _framing("<user> $A </s>", "<user> $A </s> </s> $B </s>", **marks),
        ),
    }
    for name, (kind, config, tokenizer) in recipes.items():
        torch.manual_seed(1)
        kind(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return SimpleNamespace(**{name: str(folder / name) for name in recipes})

"""Slow, obvious twins of the methods, on dicts of tuples, and random corpora to compare them on."""

import functools
import random
from collections import Counter, defaultdict

import foretype

WORDS = [a + b for a in "bcdf" for b in ("a", "ab", "abe", "e", "ee", "i", "o", "ox")]


def random_lines(seed, lines=120, words=WORDS):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    fresh = [" ".join(rng.choices(words, weights, k=rng.randint(1, 9))) for _ in range(lines)]
    return fresh + rng.choices(fresh, k=lines // 4)


def random_contexts(seed, lines, count=25):
    """Beginnings of real lines, some with a word changed."""
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.choice(lines).split()[: rng.randint(0, 7)]
        if words and rng.random() < 0.4:
            words[rng.randrange(len(words))] = rng.choice([*WORDS, "unheard"])
        yield words


def bare(path, **settings):
    """The n-gram layer alone."""
    return foretype.load(path, document=False, forgiving=False, **settings)


def count_ngrams(lines, order, markers=True):
    counts = Counter()
    for line in lines:
        tokens = ["<s>", *line.split(), "</s>"] if markers else line.split()
        for n in range(1, order + 1):
            counts.update(zip(*(tokens[at:] for at in range(n)), strict=False))
    del counts["<s>",]
    return counts


def by_context(counts):
    successors = defaultdict(dict)
    for ngram, count in counts.items():
        successors[ngram[:-1]][ngram[-1]] = count
    return dict(successors)


def kneser_ney(lines, order, keep=lambda ngram, count: True):
    raw = count_ngrams(lines, order)
    extensions = Counter(ngram[1:] for ngram in raw)
    counts = {g: raw[g] if len(g) == order or g[0] == "<s>" else extensions[g] for g in raw}
    successors = by_context(counts)

    @functools.cache
    def discounts(length):
        n = Counter(count for ngram, count in counts.items() if len(ngram) == length)
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            d = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(d[1:]) > 0 and 0 < 1 - d[1] < 2 - d[2] < 3 - d[3]:
                return d
        return [0, 0.5, 1, 1.5]

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (len(successors[()]) + 1)
        if context not in successors:
            return lower
        d, total = discounts(len(context) + 1), sum(successors[context].values())
        own = {
            w: (count - d[min(count, 3)]) / total
            for w, count in successors[context].items()
            if not context or keep((*context, w), raw[*context, w])
        }
        return own.get(word, 0) + (1 - sum(own.values())) * lower

    return probability


def katz(lines, order):
    counts = count_ngrams(lines, order)
    successors = by_context(counts)

    @functools.cache
    def kept_share(length, r):
        n = Counter(count for ngram, count in counts.items() if len(ngram) == length)
        if r > 5 or not n[1] or 6 * n[6] == n[1]:
            return 1
        cut = 6 * n[6] / n[1]
        share = ((r + 1) * n[r + 1] / n[r] / r - cut) / (1 - cut)
        return share if 0 < share <= 1 else 1

    @functools.cache
    def probability(context, word):
        if not context:
            return successors[()].get(word, 0) / sum(successors[()].values())
        if context not in successors:
            return probability(context[1:], word)
        seen = {w: r * kept_share(len(context) + 1, r) for w, r in successors[context].items()}
        total, held = sum(successors[context].values()), sum(seen.values())
        unseen = 1 - sum(probability(context[1:], w) for w in seen)
        if unseen < 1e-5:
            return seen.get(word, 0) / held
        total += total - held < 1e-9
        if word in seen:
            return seen[word] / total
        return (1 - held / total) / unseen * probability(context[1:], word)

    return probability


def stupid_backoff(lines, order, factor=0.4):
    counts = count_ngrams(lines, order, markers=False)
    words = sum(len(line.split()) for line in lines)

    def score(context, word):
        if not context:
            return counts[word,] / words
        if counts[*context, word]:
            return counts[*context, word] / counts[context]
        return factor * score(context[1:], word)

    return score


def longest_match(lines, order, context, prefix):
    """(word, share of its order, order) for all that the longest fitting order offers."""
    counts = count_ngrams(lines, order, markers=False)
    successors = by_context(counts)
    for length in reversed(range(min(order - 1, len(context)) + 1)):
        seen = successors.get(tuple(context[len(context) - length :]), {})
        total = sum(count for ngram, count in counts.items() if len(ngram) == length + 1)
        found = [(w, n / total, length + 1) for w, n in seen.items() if w.startswith(prefix)]
        if found:
            return sorted(found, key=lambda one: (-one[1], one[0]))
    return []


def last(tokens, order):
    """The context that a model of `order` uses."""
    return tuple(tokens[max(len(tokens) + 1 - order, 0) :])

#include "totals.h"

#include <stdio.h>
#include <stdlib.h>

#include <sonde/decoder.h>
#include <sonde/index.h>

static const SondeDictionaryLimits limits = {16 << 20, SONDE_MAX_TOTAL_STACKS,
                                             SONDE_MAX_TOTAL_THREADS};

typedef struct {
    uint32_t measure, thread, stack, label;
    int64_t weight, count;
} Sum;

struct SondeTotals {
    SondeDictionary *dictionary;
    SondeDecoder *decoder;
    SondeIndex index;
    SONDE_ARRAY(Sum) sums;
    SondeBlock *encoded; /* until the next fold */
    int64_t until_ns;
    bool degraded;
};

static Sum *find_sum(SondeTotals *totals, Sum wanted, bool may_add)
{
    uint64_t key = sonde_hash(&wanted, offsetof(Sum, weight));

    for (uint32_t place; (place = sonde_index_get(&totals->index, key)); key++) {
        Sum *sum = &totals->sums.items[place - 1];
        if (sum->measure == wanted.measure && sum->thread == wanted.thread &&
            sum->stack == wanted.stack && sum->label == wanted.label)
            return sum;
    }
    if (!may_add || !SONDE_PUSH(totals->sums, wanted))
        return nullptr;
    sonde_index_put(&totals->index, key, totals->sums.n);
    return &totals->sums.items[totals->sums.n - 1];
}

static void on_samples(void *data, SondeMeasure measure, const SondeSample *samples, size_t n)
{
    SondeTotals *totals = data;
    SondeDictionary *dictionary = totals->dictionary;

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        Sum *sum = find_sum(totals, (Sum){measure, sample->thread, sample->stack, sample->label},
                            totals->sums.n < SONDE_MAX_TOTALS);
        if (!sum) {
            uint32_t frame = sonde_dictionary_note(dictionary, SONDE_TOO_MANY_STACKS);
            uint32_t stack = sonde_dictionary_push(dictionary, 0, frame);
            sum = find_sum(totals, (Sum){measure, sample->thread, stack}, true);
            totals->degraded = true;
        }
        if (sum) {
            sum->weight += sample->weight;
            sum->count += sample->count;
        }
    }
}

SondeTotals *sonde_totals_new(void)
{
    SondeTotals *totals = calloc(1, sizeof *totals);
    if (!totals)
        return nullptr;

    totals->dictionary = sonde_dictionary_new(&limits);
    totals->decoder =
        sonde_decoder_new(totals->dictionary, &(SondeDecoderSink){.samples = on_samples}, totals);
    if (!totals->dictionary || !totals->decoder) {
        sonde_totals_free(totals);
        return nullptr;
    }
    return totals;
}

void sonde_totals_free(SondeTotals *totals)
{
    if (!totals)
        return;
    sonde_block_unref(totals->encoded);
    sonde_decoder_free(totals->decoder);
    sonde_dictionary_free(totals->dictionary);
    sonde_index_clear(&totals->index);
    free(totals->sums.items);
    free(totals);
}

void sonde_totals_fold(SondeTotals *totals, const SondeBlock *flush, int64_t time_ns)
{
    SondeBlockView view = sonde_block_view(flush);

    sonde_block_unref(totals->encoded);
    totals->encoded = nullptr;
    if (sonde_decoder_feed(totals->decoder, &view) || totals->dictionary->overflows)
        totals->degraded = true;
    totals->until_ns = time_ns;
}

/* These travel with the totals, because a reader that saw all of the detail lacks nothing. */
static void describe(const SondeTotals *totals, SondeEncoder *encoder)
{
    char until[24];

    snprintf(until, sizeof until, "%lld", (long long)totals->until_ns);
    sonde_encoder_property(encoder, "detail_since_ns", until);
    if (totals->degraded)
        sonde_encoder_property(encoder, "warning_totals",
                               "The agent had no room for all of the run's early stacks, so "
                               "some totals end in “[too many stacks]” or are missing.");
}

void sonde_totals_retract(SondeEncoder *encoder)
{
    sonde_encoder_property(encoder, "detail_since_ns", "");
    sonde_encoder_property(encoder, "warning_totals", "");
}

SondeBlock *sonde_totals_encode(SondeTotals *totals)
{
    SondeEncoder *encoder = totals->encoded ? nullptr : sonde_encoder_new(totals->dictionary, true);

    if (encoder) {
        for (const Sum *sum = totals->sums.items; sum < totals->sums.items + totals->sums.n; sum++)
            sonde_encoder_sample(encoder, sum->measure,
                                 &(SondeSample){SONDE_TIME_FOLDED, sum->weight, sum->count,
                                                sum->thread, sum->stack, sum->label});
        describe(totals, encoder);
        totals->encoded = sonde_encoder_flush(encoder, &(SondeFlushInfo){});
        sonde_encoder_free(encoder);
    }
    return totals->encoded ? sonde_block_ref(totals->encoded) : nullptr;
}

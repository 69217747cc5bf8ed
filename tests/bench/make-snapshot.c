/* make-snapshot.c: writes a made-up server's snapshot to standard output, a flush a second.
 * Usage: make-snapshot SAMPLES. Stacks are 40 frames of framework, then a walk through a call
 * graph in which a few callees are far likelier than the rest. */
#include <stdio.h>
#include <unistd.h>

#include <glib.h>

#include <sonde/encoder.h>

#define METHODS 20000
#define THREADS 200
#define FRAMEWORK_DEPTH 40
#define SAMPLES_A_SECOND 1000
#define FLUSHES_A_CHUNK 60

static uint32_t make_frame(SondeDictionary *dictionary, unsigned number)
{
    g_autofree char *class_name =
        g_strdup_printf("com.shop.part%u.Service%u", number % 50, number / 8);
    g_autofree char *name = g_strdup_printf("step%u", number % 8);
    uint32_t method = sonde_dictionary_method(dictionary, class_name, name, "()V", nullptr);

    return sonde_dictionary_frame(dictionary, method, 10 + number % 300, SONDE_FRAME_C2);
}

static uint32_t walk(SondeDictionary *dictionary, const uint32_t *frames, uint32_t stack,
                     GRand *random)
{
    unsigned method = FRAMEWORK_DEPTH;

    for (int depth = g_rand_int_range(random, 5, 40); depth > 0; depth--) {
        unsigned callee = 1;
        while (g_rand_int_range(random, 0, 14) == 0)
            callee++;
        method = (method * 31 + callee * 7919) % METHODS;
        stack = sonde_dictionary_push(dictionary, stack, frames[method]);
    }
    return stack;
}

static uint32_t make_thread(SondeDictionary *dictionary, unsigned number)
{
    g_autofree char *name = g_strdup_printf("http-exec-%u", number);
    return sonde_dictionary_thread(dictionary, &(SondeThread){number + 1, name, number + 1});
}

static int flush(SondeEncoder *encoder, int64_t second)
{
    SondeBlock *block = sonde_encoder_flush(
        encoder, &(SondeFlushInfo){second * SONDE_SECOND, (second + 1) * SONDE_SECOND});
    int err = block ? sonde_write_all(STDOUT_FILENO, block->bytes, block->size) : -1;

    sonde_block_unref(block);
    if ((second + 1) % FLUSHES_A_CHUNK == 0)
        sonde_encoder_new_chunk(encoder);
    return err;
}

int main(int argc, char **argv)
{
    static uint32_t frames[METHODS];
    int64_t seconds = (argc > 1 ? g_ascii_strtoll(argv[1], nullptr, 10) : 0) / SAMPLES_A_SECOND;
    SondeDictionary *dictionary = sonde_dictionary_new(nullptr);
    SondeEncoder *encoder = sonde_encoder_new(dictionary, false);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int err = sonde_file_write_header(STDOUT_FILENO);

    for (unsigned i = 0; i < METHODS; i++)
        frames[i] = make_frame(dictionary, i);
    uint32_t framework = sonde_dictionary_stack(dictionary, frames, FRAMEWORK_DEPTH);
    for (int64_t second = 0; second < seconds && !err; second++) {
        for (int i = 0; i < SAMPLES_A_SECOND; i++) {
            SondeSample sample = {second * SONDE_SECOND + i * SONDE_MS, 10 * SONDE_MS, 1};
            sample.thread = make_thread(dictionary, g_rand_int_range(random, 0, THREADS));
            sample.stack = walk(dictionary, frames, framework, random);
            sonde_encoder_sample(encoder, SONDE_MEASURE_CPU, &sample);
        }
        err = flush(encoder, second);
    }
    fprintf(stderr, "%zu nodes in the call tree\n", dictionary->stacks.n);
    sonde_encoder_free(encoder);
    sonde_dictionary_free(dictionary);
    return err || sonde_file_write_end(STDOUT_FILENO);
}

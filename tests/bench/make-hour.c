/* Writes an hour of wall samples of 2,000 threads in 40 pools: make-hour FILE
 * Each thread changes its state about once a second, and one in 50 does so 20 times a second. */
#include <fcntl.h>
#include <glib.h>

#include <sonde/encoder.h>
#include <sonde/states.h>

enum {
    SECONDS = 3600,
    THREADS = 2000,
    POOLS = 40
};

static void add_second(SondeEncoder *encoder, SondeDictionary *dictionary, GRand *random,
                       int64_t begin_ns)
{
    uint32_t labels[SONDE_N_STATES];
    uint32_t stack =
        sonde_dictionary_push(dictionary, 0, sonde_dictionary_note(dictionary, "[made up]"));

    for (int state = 0; state < SONDE_N_STATES; state++)
        labels[state] = sonde_dictionary_string(dictionary, sonde_state_names[state]);
    for (uint32_t thread = 1; thread <= THREADS; thread++) {
        int n = thread % 50 ? 1 : 20;
        for (int i = 0; i < n; i++)
            sonde_encoder_sample(
                encoder, SONDE_MEASURE_WALL,
                &(SondeSample){begin_ns + i * SONDE_SECOND / n, SONDE_SECOND / n, 100 / n, thread,
                               stack, labels[g_rand_int_range(random, 0, SONDE_N_STATES)]});
    }
}

int main(int argc, char **argv)
{
    SondeDictionary *dictionary = sonde_dictionary_new(nullptr);
    SondeEncoder *encoder = sonde_encoder_new(dictionary, false);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int fd = argc == 2 ? open(argv[1], O_WRONLY | O_CREAT | O_EXCL, 0600) : -1;
    int err = fd < 0 || sonde_file_write_header(fd);

    for (uint32_t i = 0; i < THREADS; i++) {
        g_autofree char *name = g_strdup_printf("pool-%u-thread-%u", i % POOLS, i / POOLS);
        sonde_dictionary_thread(dictionary, &(SondeThread){i + 1, name, i + 1});
    }
    for (int64_t time_ns = 0; !err && time_ns < SECONDS * SONDE_SECOND; time_ns += SONDE_SECOND) {
        add_second(encoder, dictionary, random, time_ns);
        SondeBlock *block =
            sonde_encoder_flush(encoder, &(SondeFlushInfo){time_ns, time_ns + SONDE_SECOND});
        err = !block || sonde_write_all(fd, block->bytes, block->size);
        sonde_block_unref(block);
    }
    sonde_encoder_free(encoder);
    sonde_dictionary_free(dictionary);
    return err || sonde_file_write_label(fd, "performance", nullptr);
}

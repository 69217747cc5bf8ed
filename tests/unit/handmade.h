/* handmade.h: profiles written out by a test, and views of them as text. */
#pragma once

#include <sonde/view.h>

/* `stack` runs from the root: "a.A.main;a.A.work:12". A name without a dot is a C function. */
void handmade_sample(SondeProfile *profile, SondeMeasure measure, const char *thread,
                     const char *stack, SondeSample figures);
/* A CPU sample of the thread "main" at time 0, which stands for `count` of 10 ns each. */
void handmade_cpu(SondeProfile *profile, const char *stack, int64_t count);

/* `options` are "name=value" or "flag", with spaces between. */
SondeQuery *handmade_query(const char *options);
SondeTable *handmade_view(SondeProfile *profile, const char *view, const char *options);

/* Checks those columns of all rows, written as "a 10 [b 5, c 5], d 1"; unknown is "?". */
#define assert_rows(table, columns, expected)                                                      \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *rows_ = handmade_rows(table, columns);                                    \
        g_assert_cmpstr(rows_, ==, expected);                                                      \
    }                                                                                              \
    G_STMT_END

#define assert_view(profile, view, options, columns, expected)                                     \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autoptr(SondeTable) table_ = handmade_view(profile, view, options);                      \
        assert_rows(table_, columns, expected);                                                    \
    }                                                                                              \
    G_STMT_END

char *handmade_rows(SondeTable *table, const char *columns);

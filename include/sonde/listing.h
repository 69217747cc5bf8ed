/* listing.h: the cost of each line in the source file of a method. It needs no lock once made. */
#pragma once

#include <sonde/source.h>
#include <sonde/stacks.h>

/* Figures are SONDE_UNKNOWN for a line that has no code, or that nothing measured. */
typedef struct {
    const char *method, *signature; /* whose line it is, or nullptr */
    int64_t weight, own, count;
    bool is_skipped; /* it was to be timed, and could not be given probes */
} SondeLineCost;

/* Texts are the profile's. */
typedef struct {
    const char *full_name, *class_name, *name, *signature, *file;
    SondeMeasure measure;
    bool exact_counts;
    int64_t weight;    /* of the method's own lines together */
    GArray *own_lines; /* of uint32_t, ascending: the method's lines that are known to have code */
    GArray *costs;     /* of SondeLineCost, by line */
    const char *skip_reason; /* why some of the method's lines have no probes, or nullptr */
    const char *java_home, *java_version, *class_path;
} SondeListing;

/* One for each Java method that the query's "method" and "signature" name, the heaviest first.
 * Call it under the read lock. */
GPtrArray *sonde_listings_new(SondeProfile *profile, const SondeQuery *query, size_t max_methods,
                              GCancellable *cancel, GError **error);

SondeLineCost sonde_listing_cost(const SondeListing *listing, unsigned line);

SondeSource *sonde_listing_find_source(const SondeListing *listing, const char *const *places,
                                       GCancellable *cancel, GError **error);

/* The lines that the method spans, from its declaration to its closing brace; 0 if none is known.
 * `source` may be nullptr. */
void sonde_listing_extent(const SondeListing *listing, const SondeSource *source, unsigned *first,
                          unsigned *last);

/* What a reader must know about the figures or the source, to be freed; or nullptr. */
char *sonde_listing_caveat(const SondeListing *listing, const SondeSource *source);

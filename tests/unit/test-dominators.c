/* The dominator tree, against the definition: an object dominates those that are lost with it. */
#include "viewer/analysis/heap/engine/dominators.h"

typedef struct {
    SondeGraph graph;
    SondeStore *store;
    SondeDominators tree;
} Case;

static void free_case(Case *test)
{
    sonde_store_free(test->store);
    g_free(test->graph.first.low);
    g_free(test->graph.edges);
    free(test->graph.weak.items);
    free(test->graph.roots.items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, free_case)

static void solve(Case *test)
{
    const SondeWatch watch = {};

    test->store = sonde_store_new(0);
    g_assert_true(sonde_dominators_compute(
        &test->graph, &(SondeDominatorRequest){test->store, &watch}, &test->tree, nullptr));
}

/* Near targets make chains, and far ones tangles. */
static SondeGraph random_graph(void)
{
    const int n = g_test_rand_int_range(1, 120), most_edges = g_test_rand_int_range(2, 5);
    const int reach = g_test_rand_bit() ? 4 : n;
    SondeGraph graph = {n, {g_new0(uint32_t, n + 1)}, g_new(SondeObject, n * most_edges)};
    uint32_t n_edges = 0;

    for (int from = 0; from < n; from++) {
        for (int k = g_test_rand_int_range(0, most_edges + 1); k; k--)
            graph.edges[n_edges++] = (from + n + g_test_rand_int_range(-1, reach)) % n;
        graph.first.low[from + 1] = n_edges;
        if (g_test_rand_int_range(0, 10) == 0)
            g_assert_true(SONDE_PUSH(
                graph.weak,
                (SondeWeakEdge){from, g_test_rand_int_range(0, n),
                                g_test_rand_int_range(SONDE_SCOPE_SOFT, SONDE_SCOPE_UNREACHABLE)}));
    }
    for (int k = g_test_rand_int_range(0, 4); k; k--)
        g_assert_true(SONDE_PUSH(graph.roots, g_test_rand_int_range(0, n)));
    return graph;
}

/* What the roots reach through references up to that strength, without `removed`. */
static bool *reach(const SondeGraph *graph, SondeScope weakest, SondeObject removed)
{
    bool *reached = g_new0(bool, graph->n);

    for (size_t i = 0; i < graph->roots.n; i++)
        reached[graph->roots.items[i]] = graph->roots.items[i] != removed;
    for (bool grew = true; grew;) {
        grew = false;
        for (SondeObject from = 0; from < graph->n; from++) {
            uint32_t n;
            const SondeObject *edges = sonde_graph_edges(graph, from, &n);
            for (uint32_t i = 0; reached[from] && i < n; i++)
                if (edges[i] != removed && !reached[edges[i]])
                    grew = reached[edges[i]] = true;
        }
        for (size_t i = 0; i < graph->weak.n; i++) {
            const SondeWeakEdge edge = graph->weak.items[i];
            if (edge.scope <= weakest && reached[edge.from] && edge.to != removed &&
                !reached[edge.to])
                grew = reached[edge.to] = true;
        }
    }
    return reached;
}

static void check_scopes(const Case *test)
{
    for (SondeScope scope = 0; scope < SONDE_SCOPE_UNREACHABLE; scope++) {
        g_autofree bool *reached = reach(&test->graph, scope, SONDE_NO_OBJECT);
        for (uint32_t place = 0; place < test->graph.n; place++)
            g_assert_cmpint(reached[test->tree.order[place]], ==,
                            place < test->tree.scope_start[scope + 1]);
    }
    g_assert_cmpuint(test->tree.scope_start[SONDE_N_SCOPES], ==, test->graph.n);
}

static void check_strong_dominators(const Case *test)
{
    const uint32_t end = test->tree.scope_start[SONDE_SCOPE_SOFT];

    for (uint32_t place = 0; place < end; place++) {
        g_autofree bool *left = reach(&test->graph, SONDE_SCOPE_STRONG, test->tree.order[place]);
        for (uint32_t other = 0; other < end; other++)
            g_assert_cmpint(left[test->tree.order[other]], !=,
                            other >= place && other < place + test->tree.span[place]);
    }
}

/* In a weaker scope, what an object dominates is at least lost with it. */
static void check_weak_dominators(const Case *test)
{
    for (SondeScope scope = SONDE_SCOPE_SOFT; scope < SONDE_SCOPE_UNREACHABLE; scope++) {
        for (uint32_t place = test->tree.scope_start[scope];
             place < test->tree.scope_start[scope + 1]; place++) {
            g_autofree bool *left = reach(&test->graph, scope, test->tree.order[place]);
            g_assert_cmpuint(place + test->tree.span[place], <=, test->tree.scope_start[scope + 1]);
            for (uint32_t other = place; other < place + test->tree.span[place]; other++)
                g_assert_false(left[test->tree.order[other]]);
        }
    }
}

static void random_graphs_match_the_definition(void)
{
    for (int round = 0; round < 400; round++) {
        g_auto(Case) test = {random_graph()};
        solve(&test);
        check_scopes(&test);
        check_strong_dominators(&test);
        check_weak_dominators(&test);
    }
}

/* Object 0 holds a long list and an array, which both hold every element. Climbing the list for
 * each element would take quadratic time. */
static void a_long_list_with_shared_elements_is_solved(void)
{
    const uint32_t length = 500000, array = 2 * length + 1, n = array + 1;
    g_auto(Case) test = {{n, {g_new0(uint32_t, n + 1)}, g_new(SondeObject, 3 * length + 2)}};
    SondeObject *edge = test.graph.edges;

    for (SondeObject object = 0; object < n; object++) {
        if (object < length)
            *edge++ = object + 1;
        if (object <= length)
            *edge++ = object ? length + object : array;
        for (uint32_t i = 1; object == array && i <= length; i++)
            *edge++ = length + i;
        test.graph.first.low[object + 1] = edge - test.graph.edges;
    }
    g_assert_true(SONDE_PUSH(test.graph.roots, 0));
    solve(&test);
    for (uint32_t place = 0; place < n; place++) {
        const SondeObject object = test.tree.order[place];
        g_assert_cmpuint(test.tree.span[place], ==,
                         !object            ? n
                         : object <= length ? length - object + 1
                                            : 1);
    }
}

static void sums_pass_32_bits(void)
{
    uint32_t low[6];
    SondeSums sums = {low};

    for (uint32_t i = 0; i < G_N_ELEMENTS(low); i++)
        sonde_sums_set(&sums, i, i * UINT64_C(3000000000));
    for (uint32_t i = 0; i < G_N_ELEMENTS(low); i++)
        g_assert_cmpuint(sonde_sums_get(&sums, i), ==, i * UINT64_C(3000000000));
    free(sums.wraps.items);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/dominators/random", random_graphs_match_the_definition);
    g_test_add_func("/dominators/long-list", a_long_list_with_shared_elements_is_solved);
    g_test_add_func("/dominators/sums", sums_pass_32_bits);
    return g_test_run();
}

#include "own-code.h"

#include "names.h"

static bool is_own(const SondeSite *site, const SondeDictionary *dictionary,
                   const char *const *libraries)
{
    return dictionary->methods.items[site->method].class_name && sonde_is_own_code(site->name) &&
           !sonde_in_packages(libraries, site->name);
}

uint32_t *sonde_stacks_own_sites(const SondeStacks *stacks, const SondeDictionary *dictionary,
                                 const SondeQuery *query)
{
    const char *const *libraries = sonde_query_get_all(query, "library");
    g_autofree bool *owned = g_new0(bool, stacks->n_sites);
    uint32_t *sites = g_new0(uint32_t, stacks->tree.n_nodes);

    for (size_t i = 1; i < stacks->n_sites; i++)
        owned[i] = is_own(&stacks->sites[i], dictionary, libraries);
    for (size_t i = 1; i < stacks->tree.n_nodes; i++) {
        const SondeCallNode *node = &stacks->tree.nodes[i];
        sites[i] = owned[node->site] ? node->site : sites[node->parent];
    }
    return sites;
}

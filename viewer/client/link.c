#include "link.h"

#include <sonde/jvms.h>

#include "remote/remote.h"

static gboolean open_local(const SondeTarget *target, SondeLink *link, GCancellable *cancel,
                           GError **error)
{
    if (!(link->pid = sonde_jvms_find(target->name, error)))
        return FALSE;

    g_autoptr(GError) problem = nullptr;
    link->fd = sonde_jvms_dial(link->pid, &problem);
    link->attached = (target->attach || target->options) &&
                     g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED);
    if (problem && !link->attached) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    if (!link->attached && !(target->options && *target->options))
        return TRUE;

    if (link->fd >= 0)
        close(link->fd);
    return sonde_jvms_attach(link->pid, target->options, cancel, error) &&
           (link->fd = sonde_jvms_dial(link->pid, error)) >= 0;
}

gboolean sonde_link_open(const SondeTarget *target, SondeLink *link, GCancellable *cancel,
                         GError **error)
{
    SondeAddress address;

    if (target->via || g_str_has_prefix(target->name, "ssh://"))
        return sonde_link_open_pipe(target, link, cancel, error);
    if (sonde_address_parse(target->name, &address))
        return sonde_link_open_tls(target, &address, link, cancel, error);
    return open_local(target, link, cancel, error);
}

#include "alloc/proof.h"

#include <sys/param.h>

#include "alloc/zgc.h"
#include "telemetry/collections.h"

/* A major cycle of ZGC may end after minor ones that began later. */
SondeProof sonde_proof_now(SondeProof last)
{
    int64_t checked_ns = MAX(sonde_collections()->whole_began_ns, sonde_zgc_checked_ns());
    int64_t last_ns = sonde_collection_began_ns(0), before_ns = sonde_collection_began_ns(1);
    int64_t reachable_ns = checked_ns > last.checked_ns ? last.checked_ns : last.reachable_ns;

    return (SondeProof){MAX(checked_ns, MAX(last_ns, before_ns)),
                        MAX(checked_ns, MIN(last_ns, before_ns)), checked_ns,
                        MAX(reachable_ns, sonde_collections()->exact_began_ns)};
}

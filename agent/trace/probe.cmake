sonde_embed_class(probe sonde/probe/Probe)

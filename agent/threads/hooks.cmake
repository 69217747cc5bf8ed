sonde_embed_class(hooks sonde/hooks/Hooks)

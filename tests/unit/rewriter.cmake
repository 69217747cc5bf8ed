add_dependencies(test-rewriter workloads)

load_from:
  - python_module:
      module_name: cord_pipeline.definitions
      location_name: cord_pipeline

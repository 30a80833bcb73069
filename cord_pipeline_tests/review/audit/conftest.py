from cord_pipeline_tests.web import conftest

client = conftest.client

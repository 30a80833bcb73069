from cord_pipeline_tests.review import test_app

client = test_app.client

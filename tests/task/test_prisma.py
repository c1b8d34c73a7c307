from gate.task.prisma import parse_prisma_models


def test_blocks_after_a_model_add_no_fields():
    schema = 'model A {\n  id Int\n}\ndatasource db {\n  url = "x"\n}\nmodel B {\n  name String\n}'

    assert list(parse_prisma_models(schema)) == [("A", 1, ["id"]), ("B", 7, ["name"])]

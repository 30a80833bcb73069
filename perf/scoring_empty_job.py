"""The peer of `evaluate`: six empty assets in a chain, in this process, in $DAGSTER_HOME."""

import dagster


def empty_asset(number: int) -> dagster.AssetsDefinition:
    @dagster.asset(name=f"asset_{number}", deps=[f"asset_{number - 1}"] if number else [])
    def nothing() -> None:
        pass

    return nothing


if __name__ == "__main__":
    with dagster.DagsterInstance.get() as instance:
        dagster.materialize([empty_asset(number) for number in range(6)], instance=instance)

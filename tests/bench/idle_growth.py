"""What a day adds to a home in which every bundled poll is switched on and nothing happens. The clock is injected.

python -m tests.bench.idle_growth
"""

import asyncio

from tests.support.idle_home import idle_home, rows_by_table

STEPS_IN_A_DAY = 24 * 12
USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


async def main():
    async with idle_home() as (lab, polls):
        db = lab.pulse.db

        async def pass_a_day():
            for _ in range(STEPS_IN_A_DAY):
                await lab.pass_time("5m")
            return (
                await rows_by_table(db),
                await db.value(USED_BYTES),
                await db.value("SELECT max(id) FROM patrol_runs"),
            )

        rows_before, bytes_before, runs_before = await pass_a_day()  # in which the sample data is news
        rows, used, runs = await pass_a_day()
        print(f"{len(polls)} patrols ran {runs - runs_before:,} times in the second day")
        print(f"it added {used - bytes_before:,} bytes, and these rows: {dict(rows - rows_before) or 'none'}")


if __name__ == "__main__":
    asyncio.run(main())

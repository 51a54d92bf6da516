"""Write orders.parquet, the table of the package's example."""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

orders = {
    "id": [1, 2, 3, 4, 5],
    "city": ["Lyon", "Osaka", "Lyon", "Quito", "Osaka"],
    "amount": pa.array(map(Decimal, ["12.50", "7.25", "30.00", "4.10", "19.95"]), pa.decimal128(9, 2)),
}
pq.write_table(pa.table(orders), Path(__file__).with_name("orders.parquet"), store_schema=False)

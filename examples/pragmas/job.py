"""Loads orders into SQLite and totals them, under the pragmas that are given as arguments."""

import sqlite3
import sys
import time

db = sqlite3.connect(":memory:")
for pragma in sys.argv[1:]:
    db.execute(f"PRAGMA {pragma}")
db.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, town INTEGER)")
db.execute("CREATE TABLE orders (customer REFERENCES customers, town INTEGER, total INTEGER)")

start = time.process_time()
db.executemany("INSERT INTO customers VALUES (?, ?)", ((i, i % 500) for i in range(1000)))
db.executemany("INSERT INTO orders VALUES (?, ?, ?)", ((i % 900, i % 500, i) for i in range(9000)))
db.execute("SELECT sum(total) FROM customers JOIN orders USING (town) WHERE id < 60").fetchall()
db.execute("DELETE FROM customers WHERE id >= 970")
print(f"took {1000 * (time.process_time() - start):.1f} ms")

package records_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow/array"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/records"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

// Open a Parquet file, query it, and read the answer as Arrow record batches.
func Example() {
	if err := printTotals(context.Background(), "testdata/orders.parquet"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Lyon 42.50
	// Osaka 27.20
	// Quito 4.10
}

func printTotals(ctx context.Context, path string) error {
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), folder.New())
	defer session.Close()

	if _, err := session.Open(ctx, "orders", path); err != nil {
		return err
	}
	result, err := session.Query(ctx, "SELECT city, sum(amount) AS total FROM orders GROUP BY city ORDER BY total DESC")
	if err != nil {
		return err
	}
	defer result.Close()

	reader, err := records.NewReader(ctx, result)
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		cities, totals := batch.Column(0).(*array.String), batch.Column(1).(*array.Decimal128)
		for row := range cities.Len() {
			fmt.Println(cities.Value(row), totals.Value(row).ToString(2))
		}
	}
	return reader.Err()
}

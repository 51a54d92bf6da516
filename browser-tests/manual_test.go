package browser_test

import (
	"encoding/base64"
	"testing"

	"lakeglass/internal/manual"
)

func TestScriptsOfTheManualRun(t *testing.T) {
	content := base64.StdEncoding.EncodeToString(encode(t, orders(1, 1000)))
	for _, example := range manual.Examples(t, "js") {
		var rows [][]string
		newTab(t).eval(&rows, `async (base64) => {
			const file = new File([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], "orders.parquet");
			`+example.Text+`
			return rows;
		}`, content)
		var want [][]string
		for _, order := range orders(501, 10) {
			want = append(want, order.text())
		}
		equal(t, example.Name(), rows, want)
	}
}

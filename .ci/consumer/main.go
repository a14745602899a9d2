// Command consumer uses vkops as a module outside the checkout would.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/vkops/vkops/ops"
)

func main() {
	a := ops.Of([]uint8{0, 100, 200, 255, 30})
	b := ops.Of([]uint8{26, 125, 10, 0, 30})
	changed, err := ops.Count(ops.Greater(ops.AbsDiff(a, b), 25)).Item(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	device := ops.Default().Info()
	if changed != 3 || device.Kind == "go" {
		log.Fatalf("got %d on %s, want 3 on a Vulkan device", changed, device.Name)
	}
	fmt.Println(changed, "changed on", device.Name)
}

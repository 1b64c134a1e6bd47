package text_test

import (
	"fmt"

	"github.com/recap/recap/internal/text"
)

func ExampleTokens() {
	for _, n := range []int{999, 1000, 9449, 9950, 999_499, 999_500, 1_500_000} {
		fmt.Print(text.Tokens(n), " ")
	}
	// Output: 999 1k 9.4k 10k 999k 1m 1.5m
}

func ExampleBytes() {
	fmt.Println(text.Bytes(45_056), text.Bytes(999_500), text.Bytes(1_540_000))
	// Output: 45 kB 1 MB 1.5 MB
}

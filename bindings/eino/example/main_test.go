package main

func Example() {
	main()
	// Output:
	// The agent took 102 steps, and found: shard 3 is led by node-703
}

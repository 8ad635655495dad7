package main

// The lines are those of the normal equations.
func Example() {
	main()
	// Output:
	// 3 points: y = 2.00 x + 1.00
	// 4 points: y = 1.40 x + 3.50
}

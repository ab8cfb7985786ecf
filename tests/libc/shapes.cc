// C++ without its standard library: new, virtual calls, and objects with static lifetimes.
#include <stdio.h>

struct Shape {
    virtual int area() const = 0;
    virtual ~Shape() {
        puts("gone");
    }
};

struct Square : Shape {
    int side;
    explicit Square(int side) : side(side) {
        printf("square %d\n", side);
    }
    int area() const override {
        return side * side;
    }
};

static Square global(2);

static int once(int side) {
    static Square square(side);
    return square.area();
}

int main() {
    Shape *volatile shape = new Square(3);
    int *volatile numbers = new int[global.side]();
    int sum = shape->area() + numbers[1];
    sum += once(4);
    sum += once(5);
    delete shape;
    delete[] numbers;
    return sum;
}

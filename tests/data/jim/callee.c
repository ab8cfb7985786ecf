// Called by caller.s.
int printf(const char *format, ...);

int twice(int number);
extern int bias;
extern const char title[];

int squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
int reports;

int pick(int choice) {
    switch (choice) {
    case 0: return bias;
    case 1: return twice(squares[7]);
    case 2: return squares[6] + choice;
    case 3: return squares[3] * squares[2];
    case 4: return squares[4] - squares[1];
    case 5: return twice(choice) + 1;
    default: return 5;
    }
}

void report(int total) {
    printf("%s %d\n", title, total);
    reports++;
}

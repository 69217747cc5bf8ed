package com.shop;

/** Two ways to sort. Time their lines: the visits show why one is slow. */
final class Sorting {
    private Sorting() {}

    static void bubbleSort(int[] values) {
        for (int end = values.length - 1; end > 0; end--) {
            for (int i = 0; i < end; i++) {
                if (values[i] > values[i + 1]) {
                    swap(values, i, i + 1);
                }
            }
        }
    }

    static void quicksort(int[] values, int low, int high) {
        if (low >= high) {
            return;
        }
        int pivot = values[high];
        int split = low;
        for (int i = low; i < high; i++) {
            if (values[i] < pivot) {
                swap(values, i, split++);
            }
        }
        swap(values, split, high);
        quicksort(values, low, split - 1);
        quicksort(values, split + 1, high);
    }

    private static void swap(int[] values, int i, int j) {
        int kept = values[i];
        values[i] = values[j];
        values[j] = kept;
    }
}

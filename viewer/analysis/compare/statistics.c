#include "statistics.h"

#include <math.h>

double sonde_t_quantile(double degrees)
{
    static const struct {
        double degrees, t;
    } points[] = {{1, 12.706}, {1.25, 8.028}, {1.5, 6.017},     {2, 4.303}, {2.5, 3.575},
                  {3, 3.182},  {4, 2.776},    {5, 2.571},       {7, 2.365}, {10, 2.228},
                  {20, 2.086}, {60, 2.000},   {INFINITY, 1.960}};
    size_t i = 1;

    /* Between these, it is close to linear in 1 / degrees. */
    while (points[i].degrees < degrees)
        i++;
    double left = 1 / points[i - 1].degrees, right = 1 / points[i].degrees;
    return points[i].t + (points[i - 1].t - points[i].t) * (1 / degrees - right) / (left - right);
}

static double mean_of(const double *values, size_t n)
{
    double sum = 0;

    for (size_t i = 0; i < n; i++)
        sum += values[i];
    return sum / n;
}

static double variance_of(const double *values, size_t n)
{
    double mean = mean_of(values, n), sum = 0;

    for (size_t i = 0; i < n; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return n > 1 ? sum / (n - 1) : NAN;
}

SondeEstimate sonde_estimate(const double *values, size_t n_before, size_t n_after)
{
    SondeEstimate estimate = {mean_of(values, n_before), mean_of(values + n_before, n_after), NAN};
    double before = variance_of(values, n_before), after = variance_of(values + n_before, n_after);
    double a = (n_before > 1 ? before : after) / n_before;
    double b = (n_after > 1 ? after : before) / n_after;

    if (isnan(estimate.after - estimate.before) || isnan(a + b))
        return estimate;

    double degrees = n_before + n_after - 2;
    if (n_before > 1 && n_after > 1 && a + b > 0)
        degrees = (a + b) * (a + b) / (a * a / (n_before - 1) + b * b / (n_after - 1));
    estimate.margin = sonde_t_quantile(degrees) * sqrt(a + b);
    return estimate;
}

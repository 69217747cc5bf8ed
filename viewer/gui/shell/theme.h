/* theme.h: the style sheet, and the choice between light and dark. */
#pragma once

/* Follows the desktop, until the user has chosen. */
void sonde_theme_install(void);

bool sonde_theme_is_dark(void);
void sonde_theme_set_dark(bool dark); /* remembered for the next start */

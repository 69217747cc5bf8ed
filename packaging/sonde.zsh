#compdef sonde
# sonde(1) knows the candidates itself.
local -a lines=("${(@f)$($words[1] complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)}")
local -a named=("${(@)${(@)lines:#(:files|)}/$'\t'/:}")
local failed=1

(( $#named )) && _describe sonde named && failed=0
(( ${lines[(Ie):files]} )) && _files && failed=0
return failed

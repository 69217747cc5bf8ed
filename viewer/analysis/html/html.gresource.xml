<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>page.css</file>
    <file>page.js</file>
    <file>flame.js</file>
  </gresource>
</gresources>

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mlpgui-project">
    <comment>mlpgui project</comment>
    <icon name="mlpgui"/>
    <glob pattern="*.mlpgui"/>
  </mime-type>
  <mime-type type="text/x-arff">
    <comment>ARFF data file</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.arff"/>
  </mime-type>
</mime-info>
